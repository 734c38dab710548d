module example.org/own-method

go 1.26.0
