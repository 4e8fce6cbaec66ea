package azure

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/storage/armstorage"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/jsonpath"
)

const (
	storageAccountType = "Microsoft.Storage/storageAccounts"
	migrationType      = storageAccountType + "/accountMigrations"
	storageWriterRole  = "Storage Account Contributor"
)

// callStorage makes a call through armstorage, at its own API version if none is given.
func (s *session) callStorage(
	ctx context.Context, op operation, apiVersion string, send func(context.Context, *armstorage.AccountsClient) error,
) ([]byte, error) {
	options := s.options
	options.APIVersion = apiVersion
	accounts, err := armstorage.NewAccountsClient(op.subscription, s.tokens, &options)
	if err != nil {
		return nil, fmt.Errorf("set up the storage client: %w", err)
	}
	return s.call(ctx, op, func(ctx context.Context) error { return send(ctx, accounts) })
}

func (s *session) getStorageAccount(ctx context.Context, op operation, id resourceID, apiVersion string) ([]byte, error) {
	return s.callStorage(ctx, op, apiVersion, func(ctx context.Context, accounts *armstorage.AccountsClient) error {
		_, err := accounts.GetProperties(ctx, id.group, id.name(), nil)
		return err
	})
}

func (w *wanted) needsConversion() bool {
	return w.live.Status == compare.Found && (w.askConversion || w.kind.HintsConversion(w.live.Properties)) &&
		strings.EqualFold(w.kind.ARM(), storageAccountType)
}

func unknownConversion(err error) compare.Conversion {
	return compare.Conversion{Status: compare.ConversionUnknown, Reason: err.Error()}
}

// conversion reads an account's migration. The error is why it is unknown, if it is.
func (s *session) conversion(ctx context.Context, id resourceID) (compare.Conversion, error) {
	const (
		statusPath = "properties.migrationStatus"
		targetPath = "properties.targetSkuName"
		reasonPath = "properties.migrationFailedReason"
		detailPath = "properties.migrationFailedDetailedReason"
	)
	op := readOf(id.subscription, migrationType)
	body, err := s.callStorage(ctx, op, "", func(ctx context.Context, accounts *armstorage.AccountsClient) error {
		_, err := accounts.GetCustomerInitiatedMigration(ctx, id.group, id.name(), armstorage.MigrationNameDefault, nil)
		return err
	})
	if failureOf(err).status == http.StatusNotFound {
		return compare.Conversion{}, nil
	}
	if err != nil {
		return unknownConversion(err), err
	}
	migration, err := newBodyReader([]string{statusPath, targetPath, reasonPath, detailPath}).item(jsonpath.FromBytes(body))
	if err != nil {
		err = op.unintelligible()
		return unknownConversion(err), err
	}
	values := migration.values
	conversion := compare.Conversion{Target: oneLine(values[targetPath])}
	switch strings.ToLower(values[statusPath]) {
	case "", "invalid", "complete":
		return compare.Conversion{}, nil
	case "submittedforconversion", "inprogress":
		conversion.Status = compare.ConversionRunning
	case "failed":
		conversion.Status = compare.ConversionFailed
		reason := strings.Trim(values[reasonPath]+": "+values[detailPath], ": ")
		conversion.Reason = cmp.Or(oneLine(reason), "Azure gives no reason")
	default:
		conversion.Status = compare.ConversionUnknown
		conversion.Reason = fmt.Sprintf("Azure reports a status that azdrift does not know: %q", oneLine(values[statusPath]))
	}
	return conversion, nil
}

// StartConversion asks Azure to convert a storage account to a SKU such as
// "Standard_ZRS", and returns once Azure has accepted. It cannot be cancelled.
//
// The request is not repeated after a server error or a lost answer, and such an
// error does not prove that nothing started: ask [Client.Get] for the status.
func (c *Client) StartConversion(ctx context.Context, id, sku string) error {
	account, err := parseSKUChange(id, sku)
	if err != nil {
		return err
	}
	op := writeTo(account, migrationType+"/write", storageWriterRole)
	op.once = true
	_, err = c.newSession().callStorage(ctx, op, "", func(ctx context.Context, accounts *armstorage.AccountsClient) error {
		// The poller is dropped, since it may follow the conversion for weeks.
		_, err := accounts.BeginCustomerInitiatedMigration(ctx, account.group, account.name(), armstorage.AccountMigration{
			StorageAccountMigrationDetails: &armstorage.AccountMigrationProperties{TargetSKUName: new(armstorage.SKUName(sku))},
		}, nil)
		return err
	})
	return err
}

// UpdateSKU changes a storage account's SKU in place, which Azure allows if
// zone redundancy stays as it is.
func (c *Client) UpdateSKU(ctx context.Context, id, sku string) error {
	account, err := parseSKUChange(id, sku)
	if err != nil {
		return err
	}
	op := writeTo(account, storageAccountType+"/write", storageWriterRole)
	_, err = c.newSession().callStorage(ctx, op, "", func(ctx context.Context, accounts *armstorage.AccountsClient) error {
		_, err := accounts.Update(ctx, account.group, account.name(), armstorage.AccountUpdateParameters{
			SKU: &armstorage.SKU{Name: new(armstorage.SKUName(sku))},
		}, nil)
		return err
	})
	return err
}

var skuName = regexp.MustCompile(`^[A-Za-z0-9]+_[A-Z]+$`)

func parseSKUChange(id, sku string) (resourceID, error) {
	if !skuName.MatchString(sku) {
		return resourceID{}, fmt.Errorf("%q is not the name of a SKU, such as Standard_ZRS", sku)
	}
	return parseIDOf(id, storageAccountType)
}
