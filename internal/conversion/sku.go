package conversion

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/azdrift/azdrift/compare"
)

// conversions pairs each replication type with the one that a conversion leads to.
var conversions = map[string]string{"LRS": "ZRS", "GRS": "GZRS", "RAGRS": "RAGZRS", "ZRS": "LRS", "GZRS": "GRS", "RAGZRS": "RAGRS"}

// families lists the replication types that each family of SKUs has.
var families = map[string][]string{
	"Standard":   {"LRS", "GRS", "RAGRS", "ZRS", "GZRS", "RAGZRS"},
	"StandardV2": {"LRS", "GRS", "ZRS", "GZRS"},
	"Premium":    {"LRS", "ZRS"},
	"PremiumV2":  {"LRS", "ZRS"},
}

// SKU is a storage account's SKU. Its family is empty if a person left it out.
type SKU struct{ Family, Replication string }

func (s SKU) String() string { return s.Family + "_" + s.Replication }

func (s SKU) zonal() bool    { return strings.HasSuffix(s.Replication, "ZRS") }
func (s SKU) geo() bool      { return strings.Contains(s.Replication, "G") }
func (s SKU) converted() SKU { return SKU{s.Family, conversions[s.Replication]} }

var separators = regexp.MustCompile(`[\s_-]`)

// ParseSKU reads any usual spelling: ZRS, RA-GRS, Standard_GZRS.
func ParseSKU(text string) (SKU, error) {
	bare := separators.ReplaceAllString(text, "")
	for replication := range conversions {
		if strings.EqualFold(bare, replication) {
			return SKU{Replication: replication}, nil
		}
		for family := range families {
			if strings.EqualFold(bare, family+replication) {
				return SKU{family, replication}, nil
			}
		}
	}
	return SKU{}, fmt.Errorf("%q is not a redundancy: use LRS, ZRS, GRS, RA-GRS, GZRS or RA-GZRS, with or without a prefix such as Standard_", text)
}

// Method is how Azure makes one change of SKU.
type Method string

// Zone redundancy changes by conversion, alone; everything else by update.
const (
	byUpdate     Method = "update"
	byConversion Method = "conversion"
)

// Step is one change of SKU.
type Step struct {
	Method Method `json:"method"`
	From   string `json:"from"`
	To     string `json:"to"`
}

// stepsBetween returns the steps between two SKUs of one family. Of two, the conversion
// goes first, unless that would leave the data in one datacentre meanwhile.
func stepsBetween(from, to SKU) []Step {
	step := func(method Method, from, to SKU) Step { return Step{method, from.String(), to.String()} }
	switch {
	case from == to:
		return []Step{}
	case from.zonal() == to.zonal():
		return []Step{step(byUpdate, from, to)}
	case from.converted() == to:
		return []Step{step(byConversion, from, to)}
	case from.converted().Replication == "LRS":
		return []Step{step(byUpdate, from, to.converted()), step(byConversion, to.converted(), to)}
	}
	return []Step{step(byConversion, from, from.converted()), step(byUpdate, from.converted(), to)}
}

// skuBlockers says why there is no way at all.
func skuBlockers(from, to SKU) []string {
	switch {
	case from.Family != to.Family:
		return []string{fmt.Sprintf("%s to %s is no redundancy change: it takes a new account and a copy of the data.", from.Family, to.Family)}
	case !slices.Contains(families[to.Family], to.Replication):
		return []string{fmt.Sprintf("Azure has no SKU %s. This account can be %s.", to, strings.Join(families[to.Family], ", "))}
	}
	return nil
}

// conversionBlockers lists what an account's body shows to stand in the way.
func conversionBlockers(properties compare.Values, from SKU) []string {
	var blockers []string
	switch kind := properties["kind"]; {
	case kind == "Storage" || kind == "BlobStorage":
		blockers = append(blockers, "An account of kind "+kind+" must be upgraded to StorageV2 first.")
	case kind == "BlockBlobStorage" || kind == "StorageV2" && from.Family == "Premium":
		blockers = append(blockers, "Azure does not convert premium blob accounts: copy the data to a new one.")
	}
	if properties["properties.isNfsV3Enabled"] == "true" {
		blockers = append(blockers, "NFSv3 is enabled, which rules out a conversion and cannot be switched off.")
	}
	region := func(path string) string { return strings.ToLower(strings.ReplaceAll(properties[path], " ", "")) }
	if primary := region("properties.primaryLocation"); primary != "" && primary != region("location") {
		blockers = append(blockers, "The account has failed over to "+primary+", and cannot be converted until it fails back.")
	}
	return blockers
}

// uncheckedBlockers lists what may stand in the way, and no read of the account shows.
func uncheckedBlockers(steps []Step, from, to SKU) []string {
	unchecked := []string{}
	if slices.ContainsFunc(steps, func(step Step) bool { return step.Method == byConversion }) {
		unchecked = append(unchecked, "archived blobs", "NFSv4.1 shares with a public endpoint", "Internet routing preference",
			"object replication or point-in-time restore", "a region without the target SKU", "an earlier geo change that is still copying")
		if to.zonal() {
			unchecked = append(unchecked, "use for VM boot diagnostics")
		}
	} else if to.geo() && !from.geo() {
		unchecked = append(unchecked, "archived blobs", "a region without the target SKU")
	}
	return append(unchecked, "a conversion that ended less than 72 hours ago")
}
