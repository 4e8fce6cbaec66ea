package catalog

import (
	"maps"
	"slices"
	"strings"
)

const (
	poolsPath       = "properties.agentPoolProfiles."
	aksNetworkPath  = "properties.networkProfile."
	aksAccessPath   = "properties.apiServerAccessProfile."
	poolNameArg     = "default_node_pool.name"
	rotationNameArg = "default_node_pool.temporary_name_for_rotation"
	pluginModeArg   = "network_profile.network_plugin_mode"
)

// A cluster counts for its node resource group, which holds the disks of its volumes.
func init() {
	serverSubnet := Attribute{
		Name: "api_server_access_profile.subnet_id", ARM: []string{aksAccessPath + "subnetId"}, Sticky: true, Class: ClassSetting,
		Rules: cannotBeDropped(""),
	}
	watch(&Type{
		Terraform:  "azurerm_kubernetes_cluster",
		ARM:        "Microsoft.ContainerService/managedClusters",
		APIVersion: "2025-10-01",
		Noun:       "AKS cluster",
		Recovery:   "Azure cannot restore a cluster, and the disks in its node resource group went with it. Look for an AKS backup or disk snapshots.",
		Cause:      aksCause,
		Narrow:     defaultNodePool,
		Context:    []string{poolsPath + "mode", poolsPath + "upgradeSettings.drainTimeoutInMinutes", poolsPath + "upgradeSettings.undrainableNodeBehavior"},
		Paths: map[string]string{
			poolNameArg:                         poolsPath + "name",
			"default_node_pool.type":            poolsPath + "type",
			"disk_encryption_set_id":            "properties.diskEncryptionSetID",
			"dns_prefix":                        "properties.dnsPrefix",
			"network_profile.dns_service_ip":    aksNetworkPath + "dnsServiceIP",
			"network_profile.pod_cidr":          aksNetworkPath + "podCidr",
			"network_profile.pod_cidrs":         aksNetworkPath + "podCidrs",
			"network_profile.service_cidr":      aksNetworkPath + "serviceCidr",
			"network_profile.service_cidrs":     aksNetworkPath + "serviceCidrs",
			"node_resource_group":               "properties.nodeResourceGroup",
			"private_cluster_enabled":           aksAccessPath + "enablePrivateCluster",
			"private_dns_zone_id":               aksAccessPath + "privateDNSZone",
			"role_based_access_control_enabled": "properties.enableRBAC",
		},
		Attributes: slices.Concat(aksNetwork(), []Attribute{
			{Name: "sku_tier", ARM: []string{"sku.tier"}, Absent: "Free", Default: "Free", Canonical: aksTier, Class: ClassSKU, Rules: alwaysUpdate},
			oidcIssuer(before(4, 68), Defaulted, no, Rule{
				When: liveIs(yes), Outcome: Update, Why: "Switching the issuer off is planned as an update.",
				Effect: "The apply then fails, and azurerm 4.68 and later replace the cluster for it.",
			}),
			oidcIssuer(Span{v(4, 68), v(5, 0)}, Computed, "", issuerStays),
			oidcIssuer(since(5, 0), Defaulted, yes, issuerStays),
			serverSubnet.in(Span{v(3, 39), v(4, 0)}), serverSubnet.in(since(4, 46)),
			upgradeSetting("drain_timeout_in_minutes", "drainTimeoutInMinutes", "0").in(since(3, 106)),
			upgradeSetting("undrainable_node_behavior", "undrainableNodeBehavior", "").in(since(4, 53)),
			// It is listed so that defaultNodePool can read it.
			{Name: rotationNameArg, Class: ClassSetting, Rules: []Rule{{Outcome: None, Why: "It only names the pool that stands in during a rotation."}}},
			nameAttribute, groupAttribute, locationAttribute,
		}),
		Hints: []versionHint{{key: "node_os_upgrade_channel", atLeast: v(3, 97)}, {key: "node_provisioning_profile", atLeast: v(4, 57)}},
	})
}

// aksNetwork has the arguments of network_profile, which follow Azure if that is left out.
func aksNetwork() []Attribute {
	const cilium = "cilium"
	inPlace := func(versions Span, from, to, why string) Rule {
		return Rule{Versions: versions, Outcome: None, Why: why + " loses no data, and is not reported.", When: func(d difference) bool {
			return same(d.live, from) && (to == "" || same(d.wanted, to))
		}}
	}
	setting := func(name, armName, fallback string, rules ...Rule) Attribute {
		return Attribute{
			Name: "network_profile." + name, ARM: []string{aksNetworkPath + armName}, Sticky: true, Default: fallback,
			InComputedBlock: true, Canonical: strings.ToLower, Class: ClassSetting,
			Rules: append(rules, Rule{Outcome: Replace, Why: "Otherwise a change replaces the cluster."}),
		}
	}
	plugin := setting("network_plugin", "networkPlugin", "", Rule{
		Versions: since(4, 66), Outcome: None, Why: "A move from kubenet to Azure CNI Overlay loses no data, and is not reported.",
		When: func(d difference) bool {
			return d.live == "kubenet" && d.wanted == "azure" && d.allWanted[pluginModeArg] == "overlay"
		},
	})
	policy := setting("network_policy", "networkPolicy", "",
		inPlace(since(3, 108), "", "", "Adding a policy"), inPlace(since(3, 75), "", cilium, "Adding cilium"),
		inPlace(since(4, 58), "azure", cilium, "A move from azure to cilium"), inPlace(since(4, 59), "calico", cilium, "A move from calico to cilium"))
	plugin.Omitted, policy.Omitted, policy.Sticky = Computed, Computed, false
	policy.Canonical = func(name string) string { return strings.TrimSuffix(strings.ToLower(name), "none") }
	outbound := setting("outbound_type", "outboundType", "loadBalancer")
	outbound.Canonical, outbound.Rules = nil, []Rule{{Versions: before(3, 94), Outcome: Replace, Why: "Any change replaces the cluster."}, keepsData}
	dataPlane := setting("network_data_plane", "networkDataplane", "azure", inPlace(since(4, 58), "azure", cilium, "A move to cilium"))
	dataPlane.InComputedBlock = false // The provider holds it to its default even without the block.
	return []Attribute{
		plugin, policy, outbound, dataPlane.in(since(4, 0)),
		setting("load_balancer_sku", "loadBalancerSku", "standard"),
		setting("network_plugin_mode", "networkPluginMode", "", inPlace(since(3, 72), "", "overlay", "A move to overlay")).in(since(3, 35)),
	}
}

var issuerStays = Rule{When: liveIs(yes), Outcome: Replace, Why: "Only a new cluster can be without the OIDC issuer again."}

func oidcIssuer(versions Span, omitted Omission, fallback string, switchedOff Rule) Attribute {
	return Attribute{
		Name: "oidc_issuer_enabled", Versions: versions, ARM: []string{"properties.oidcIssuerProfile.enabled"}, Absent: no,
		Omitted: omitted, Default: fallback, Class: ClassSetting, Rules: []Rule{switchedOff, keepsData},
	}
}

// upgradeSetting names no ARM path of its own, as that leads to every pool in the body of an azapi_resource.
func upgradeSetting(name, armName, unset string) Attribute {
	return Attribute{
		Name: "default_node_pool.upgrade_settings." + name, Absent: unset, Default: unset, Class: ClassSetting, Rules: cannotBeDropped(unset),
		Read: func(properties Values) string { return properties[poolsPath+"upgradeSettings."+armName] },
	}
}

// aksTier gives the Standard tier its name of today.
func aksTier(tier string) string { return strings.Replace(tier, "Paid", "Standard", 1) }

// defaultNodePool keeps the pool that the provider takes for the default one: that which
// state names, or else the first system pool.
func defaultNodePool(properties, state Values) Values {
	names := Items(properties[poolsPath+"name"])
	at := slices.Index(names, state[poolNameArg])
	if at < 0 {
		at = slices.IndexFunc(Items(properties[poolsPath+"mode"]), func(mode string) bool { return same(mode, "System") })
	}
	narrowed := maps.Clone(properties)
	for path, list := range properties {
		if strings.HasPrefix(path, poolsPath) {
			if narrowed[path] = ""; at >= 0 && at < len(Items(list)) {
				narrowed[path] = Items(list)[at]
			}
		}
	}
	// A rotation that broke off is taken up again in place.
	if narrowed[poolsPath+"name"] == state[rotationNameArg] {
		delete(narrowed, poolsPath+"name")
	}
	return narrowed
}

func aksCause(_ Values, changes Changes) string {
	if c := changes[poolNameArg]; c.Live != c.State {
		return "Likely cause: the default node pool was deleted, and " + c.Live + " took its place."
	}
	return ""
}
