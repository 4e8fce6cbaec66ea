package armsim

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// The values of migrationStatus.
const (
	migrationSubmitted  = "SubmittedForConversion"
	migrationInProgress = "InProgress"
	migrationComplete   = "Complete"
	migrationFailed     = "Failed"
)

// conversionPairs can be converted either way; nothing else can.
var conversionPairs = map[string]string{"LRS": "ZRS", "GRS": "GZRS", "RAGRS": "RAGZRS"}

func init() {
	register(storageAccountType+"/accountMigrations", resourceType{implicit: func(s *Server, r *ref) *reply {
		if s.noMigrationStatus == http.StatusNotFound || r.key != migrationOf(r.parent).key {
			return notFound(r)
		}
		return success(identify(r, object{"properties": object{}}))
	}})
}

// SetNoMigrationStatus chooses how accountMigrations/default answers for an
// account that was never converted: 200 with no status (the default) or 404.
// Azure documents neither.
func (s *Server) SetNoMigrationStatus(status int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.noMigrationStatus = status
}

// StartConversion submits a conversion as someone in the portal would. The
// account keeps its SKU until CompleteConversion.
func (s *Server) StartConversion(id, targetSKU string) error {
	return s.change(id, func(account *resource) error {
		if refusal := s.submitMigration(account, targetSKU); refusal != nil {
			return fmt.Errorf("convert %s: %s", id, refusal.body)
		}
		return nil
	})
}

// AdvanceConversion moves a conversion from SubmittedForConversion to InProgress.
func (s *Server) AdvanceConversion(id string) error {
	return s.moveMigration(id, object{"migrationStatus": migrationInProgress})
}

// CompleteConversion ends a running conversion and gives the account its new SKU.
func (s *Server) CompleteConversion(id string) error {
	return s.moveMigration(id, object{"migrationStatus": migrationComplete})
}

// FailConversion ends a running conversion and leaves the SKU as it was.
func (s *Server) FailConversion(id, reason string) error {
	return s.moveMigration(id, object{
		"migrationStatus":               migrationFailed,
		"migrationFailedReason":         "ConversionFailed",
		"migrationFailedDetailedReason": reason,
	})
}

func (s *Server) moveMigration(id string, properties object) error {
	return s.change(id, func(account *resource) error {
		if !s.converting(account.ref) {
			return fmt.Errorf("%s has no running conversion", id)
		}
		defer s.actAs(systemActor)()
		migration := s.store.get(migrationOf(account.ref))
		s.patch(migration, object{"properties": properties})
		if s.converting(account.ref) {
			return nil
		}
		patch := object{"properties": object{"accountMigrationInProgress": nil}}
		if properties["migrationStatus"] == migrationComplete {
			patch["sku"] = storageSKU(stringAt(migration.decoded(), "properties.targetSkuName"))
		}
		s.patch(account, patch)
		return nil
	})
}

func migrationOf(account *ref) *ref { return account.child("accountMigrations", "default") }

func (s *Server) converting(account *ref) bool {
	status := stringAt(s.store.get(migrationOf(account)).decoded(), "properties.migrationStatus")
	return status == migrationSubmitted || status == migrationInProgress
}

func conversionRunning() *reply {
	return failure(http.StatusConflict, "StorageAccountOperationInProgress", "A conversion is already running on this storage account.")
}

func convertible(from, to string) bool {
	fromFamily, fromReplication, _ := strings.Cut(from, "_")
	toFamily, toReplication, _ := strings.Cut(to, "_")
	return slices.Contains(storageSKUs, to) && fromFamily == toFamily &&
		(conversionPairs[fromReplication] == toReplication || conversionPairs[toReplication] == fromReplication)
}

func (s *Server) submitMigration(account *resource, target string) *reply {
	body := account.decoded()
	switch kind, from := stringAt(body, "kind"), stringAt(body, "sku.name"); {
	case s.converting(account.ref):
		return conversionRunning()
	case !convertible(from, target):
		return failure(http.StatusBadRequest, "AccountMigrationNotSupported", "An account cannot be converted from %s to %s.", from, target)
	case kind != "StorageV2" && kind != "FileStorage":
		return failure(http.StatusBadRequest, "AccountMigrationNotSupported", "An account of kind %s cannot be converted.", kind)
	}
	s.store.put(migrationOf(account.ref), object{"properties": object{"targetSkuName": target, "migrationStatus": migrationSubmitted}})
	s.patch(account, object{"properties": object{"accountMigrationInProgress": true}})
	return nil
}

func (s *Server) startMigration(c *call, account *resource) *reply {
	body, err := decode(c.body)
	if err != nil {
		return badContent(err)
	}
	if refusal := s.submitMigration(account, stringAt(body, "properties.targetSkuName")); refusal != nil {
		return refusal
	}
	answer := respond(http.StatusAccepted, nil)
	s.addPolling(c, answer)
	return answer
}
