package words

import "testing"

func TestWithoutPaths(t *testing.T) {
	for in, want := range map[string]string{
		"bench run /home/a/x.toml --set train.lr=1/2 --shard 1/4":     "bench run x.toml --set train.lr=1/2 --shard 1/4",
		"bench run '/home/a b/x.toml' --db=/tmp/b.db --out ../a/b":    "bench run 'x.toml' --db=b.db --out ../a/b",
		`bench run 'C:\Users\a\x.toml' --set 'dataset.a.file="/a/b"'`: `bench run 'x.toml' --set 'dataset.a.file="b"'`,
		"bench report --out /home/a/results/ --all":                   "bench report --out results/ --all",
	} {
		if got := WithoutPaths(in); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
