package datasets

const zhongFolder = "haolsun/Riemannian_MeanFlow/45d96bcd09a271ea3a770b2014865dabbac9eeeb/rmf/data/"

// The Earth events were collected by Mathieu and Nickel (2020) from NOAA, the
// Dartmouth Flood Observatory and NASA FIRMS. These are the copies of Zhong et al.
var (
	volcanoFile    = earthFile("volcano.csv", 827, "6a48f750696970b223a65253d54ab275bb4d011d", "c562dc2f5a237346")
	earthquakeFile = earthFile("earthquake.csv", 6_120, "31215655d89b4a9c07f699d5ad563dc0a549e87e", "c128381f089096b2")
	floodFile      = earthFile("flood.csv", 4_875, "2f0aeac8d231dde44653f1c34481cf47961d0e89", "1c4a1912422a4afa")
	fireFile       = earthFile("fire.csv", 12_809, "d8cd1eac1ec6e5f4474aaf54cc1752cd67bf4806", "1510dc84324cedff")
)

func earthFile(name string, rows int, blob, hash string) *published {
	return &published{
		name: name, rows: rows, blob: blob, hash: hash,
		folder: zhongFolder + "earth_data",
		source: Source{Coords: latLon.name},
	}
}
