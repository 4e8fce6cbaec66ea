package armsim

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
)

const storageAccountType = "Microsoft.Storage/storageAccounts"

var (
	accountNamePattern = regexp.MustCompile(`^[a-z0-9]{3,24}$`)
	storageSKUs        = []string{
		"Standard_LRS", "Standard_GRS", "Standard_RAGRS", "Standard_ZRS", "Standard_GZRS", "Standard_RAGZRS",
		"Premium_LRS", "Premium_ZRS",
		"StandardV2_LRS", "StandardV2_GRS", "StandardV2_ZRS", "StandardV2_GZRS",
		"PremiumV2_LRS", "PremiumV2_ZRS",
	}
)

func init() {
	register(storageAccountType, resourceType{
		createdProperty: "creationTime",
		createdStatus:   http.StatusOK,
		longRunning:     true,
		accept:          (*Server).acceptAccount,
		actions: map[string]func(*Server, *call, *resource) *reply{
			"listkeys":              listAccountKeys,
			"startaccountmigration": (*Server).startMigration,
		},
	})
	register("Microsoft.Storage/checkNameAvailability", resourceType{subscriptionAction: (*Server).checkAccountName})
}

// AddStorageAccount creates a StorageV2 account with a SKU such as
// Standard_LRS and the azurerm provider's defaults, and returns its id. It
// creates the subscription and the group if need be.
func (s *Server) AddStorageAccount(subscription, group, name, sku string) string {
	r := subscriptionRef(subscription).group(group).provided(storageAccountType, name)
	body := object{
		"location":   defaultLocation,
		"kind":       "StorageV2",
		"sku":        object{"name": sku},
		"tags":       object{},
		"properties": object{"minimumTlsVersion": "TLS1_2", "supportsHttpsTrafficOnly": true},
	}
	completeAccount(r, body)
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.place(r, body).id
}

// SetStorageSKU gives an account any SKU at once, known or not, with its tier.
func (s *Server) SetStorageSKU(id, sku string) error {
	return s.Patch(id, string(encode(object{"sku": storageSKU(sku)})))
}

func storageSKU(name string) object {
	family, _, _ := strings.Cut(name, "_")
	return object{"name": name, "tier": strings.TrimSuffix(family, "V2")}
}

func isZonal(sku string) bool { return strings.HasSuffix(sku, "ZRS") }

func (s *Server) acceptAccount(r *ref, old, body object) *reply {
	if old != nil {
		// A PUT to an existing account keeps what it leaves out, but for the tags.
		patch := merge(nil, body)
		merge(merge(body, old), patch)
		if tags, sent := patch["tags"]; sent {
			body["tags"] = tags
		}
	}
	from, to := stringAt(old, "sku.name"), stringAt(body, "sku.name")
	switch {
	case old == nil && !accountNamePattern.MatchString(r.name):
		return failure(http.StatusBadRequest, "AccountNameInvalid", "%s is not a valid storage account name.", r.name)
	case old == nil && s.accountNameTaken(r.name):
		return failure(http.StatusConflict, "StorageAccountAlreadyTaken", "The storage account named %s is already taken.", r.name)
	case from != to && !slices.Contains(storageSKUs, to), to == "":
		return failure(http.StatusBadRequest, "InvalidAccountType", "The account type '%s' is not valid.", to)
	case from != to && s.converting(r):
		return conversionRunning()
	case old != nil && (isZonal(from) != isZonal(to) || storageSKU(from)["tier"] != storageSKU(to)["tier"]):
		return failure(http.StatusConflict, "StorageAccountTypeConversionNotAllowed", "Storage account type %s cannot be changed to %s.", from, to)
	}
	completeAccount(r, body)
	return requireLocation(body)
}

// completeAccount fills in what Azure computes.
func completeAccount(r *ref, body object) {
	endpoints := object{}
	for _, service := range []string{"blob", "dfs", "file", "queue", "table", "web"} {
		endpoints[service] = "https://" + r.name + "." + service + "." + storageSuffix + "/"
	}
	properties := object{"provisioningState": "Succeeded", "statusOfPrimary": "available", "primaryEndpoints": endpoints}
	if stringAt(body, "properties.primaryLocation") == "" {
		properties["primaryLocation"] = body["location"]
	}
	if stringAt(body, "kind") == "StorageV2" && stringAt(body, "properties.accessTier") == "" {
		properties["accessTier"] = "Hot"
	}
	merge(body, object{"sku": storageSKU(stringAt(body, "sku.name")), "properties": properties})
}

// accountNameTaken looks in every group, since account names are global.
func (s *Server) accountNameTaken(name string) bool {
	return slices.ContainsFunc(s.store.containers(groupType), func(group *ref) bool {
		return s.store.get(group.provided(storageAccountType, name)) != nil
	})
}

func (s *Server) checkAccountName(c *call) *reply {
	body, err := decode(c.body)
	if err != nil {
		return badContent(err)
	}
	if name := stringAt(body, "name"); s.accountNameTaken(name) {
		return success(object{"nameAvailable": false, "reason": "AlreadyExists", "message": "The storage account named " + name + " is already taken."})
	}
	return success(object{"nameAvailable": true})
}

// accountKey is the key of every storage account: valid base64, and easy to
// look for in output that must not hold it.
const accountKey = "CANARYsimulatedAccountKey000"

func listAccountKeys(*Server, *call, *resource) *reply {
	return success(object{"keys": []object{
		{"keyName": "key1", "permissions": "FULL", "value": accountKey},
		{"keyName": "key2", "permissions": "FULL", "value": accountKey},
	}})
}
