package azure

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
)

// The values of [Options.Credential].
const (
	credentialDefault          = "default"
	credentialEnvironment      = "environment"
	credentialManagedIdentity  = "managed-identity"
	credentialWorkloadIdentity = "workload-identity"
	credentialCLI              = "cli"
)

// Credentials lists the valid values of [Options.Credential].
func Credentials() []string {
	return []string{credentialDefault, credentialEnvironment, credentialManagedIdentity, credentialWorkloadIdentity, credentialCLI}
}

// setting is a value that several variables can give. Terraform's names come
// first, so that azdrift is the identity that Terraform would be.
type setting struct{ values, files []string }

var (
	tenantID            = setting{values: []string{"ARM_TENANT_ID", "AZURE_TENANT_ID"}}
	clientID            = setting{[]string{"ARM_CLIENT_ID", "AZURE_CLIENT_ID"}, []string{"ARM_CLIENT_ID_FILE_PATH"}}
	clientSecret        = setting{[]string{"ARM_CLIENT_SECRET", "AZURE_CLIENT_SECRET"}, []string{"ARM_CLIENT_SECRET_FILE_PATH"}}
	clientCertificate   = setting{[]string{"ARM_CLIENT_CERTIFICATE"}, []string{"ARM_CLIENT_CERTIFICATE_PATH", "AZURE_CLIENT_CERTIFICATE_PATH"}}
	certificatePassword = setting{values: []string{"ARM_CLIENT_CERTIFICATE_PASSWORD", "AZURE_CLIENT_CERTIFICATE_PASSWORD"}}
	oidcToken           = setting{[]string{"ARM_OIDC_TOKEN"}, []string{"ARM_OIDC_TOKEN_FILE_PATH", "AZURE_FEDERATED_TOKEN_FILE"}}
	oidcRequestURL      = setting{values: []string{"ARM_OIDC_REQUEST_URL", "ACTIONS_ID_TOKEN_REQUEST_URL", "SYSTEM_OIDCREQUESTURI"}}
	oidcRequestToken    = setting{values: []string{"ARM_OIDC_REQUEST_TOKEN", "ACTIONS_ID_TOKEN_REQUEST_TOKEN", "SYSTEM_ACCESSTOKEN"}}
	serviceConnection   = setting{values: []string{
		"ARM_ADO_PIPELINE_SERVICE_CONNECTION_ID", "ARM_OIDC_AZURE_SERVICE_CONNECTION_ID", "AZURESUBSCRIPTION_SERVICE_CONNECTION_ID",
	}}
)

// environment reads variables.
type environment func(name string) string

func (e environment) get(name string) string { return strings.TrimSpace(e(name)) }

// is reports whether a switch is set, and to that value.
func (e environment) is(name string, want bool) bool {
	value, err := strconv.ParseBool(e.get(name))
	return err == nil && value == want
}

// source returns the variable that gives a setting, or "".
func (e environment) source(s setting) (name string, isFile bool) {
	for _, wantTerraform := range []bool{true, false} {
		for i, names := range [][]string{s.values, s.files} {
			for _, name := range names {
				if isTerraforms(name) == wantTerraform && e.get(name) != "" {
					return name, i == 1
				}
			}
		}
	}
	return "", false
}

func isTerraforms(name string) bool { return strings.HasPrefix(name, "ARM_") }

func (e environment) has(s setting) bool {
	name, _ := e.source(s)
	return name != ""
}

// raw returns a setting byte for byte, or nil if it is not set.
func (e environment) raw(s setting) ([]byte, error) {
	name, isFile := e.source(s)
	switch {
	case name == "":
		return nil, nil
	case !isFile:
		return []byte(e(name)), nil
	}
	content, err := readSmallFile(e.get(name))
	if err != nil {
		// The path is left out, in case the secret itself was put there.
		return nil, fmt.Errorf("the file that %s names is missing, unreadable, empty or over 1 MiB", name)
	}
	return content, nil
}

func (e environment) text(s setting) (string, error) {
	content, err := e.raw(s)
	return strings.TrimSpace(string(content)), err
}

func readSmallFile(path string) ([]byte, error) {
	const maxSize = 1 << 20
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxSize+1))
	if err == nil && (len(content) == 0 || len(content) > maxSize) {
		return nil, os.ErrInvalid
	}
	return content, err
}

// method is a way of signing in, named as a message would name it.
type method string

const (
	noMethod          method = ""
	byCertificate     method = "a client certificate"
	bySecret          method = "a client secret"
	byOIDC            method = "an OIDC token"
	byManagedIdentity method = "a managed identity"
	byCLI             method = "the Azure CLI"
	// byChain is the SDK's search for a managed identity or a developer's login.
	byChain method = "the default credential chain"
)

// choose picks the one method that the setting and the variables ask for. With
// a private authority, nothing is tried unasked: the machine's own identity
// belongs to another.
func (e environment) choose(credential string, privateAuthority bool) method {
	switch credential {
	case credentialManagedIdentity:
		return byManagedIdentity
	case credentialCLI:
		return byCLI
	case credentialWorkloadIdentity:
		return byOIDC
	}
	terraforms, others := e.servicePrincipal()
	noMSI, noCLI := e.is("ARM_USE_MSI", false), e.is("ARM_USE_CLI", false)
	switch {
	case terraforms != noMethod:
		return terraforms
	case credential == credentialEnvironment:
		return others
	case e.is("ARM_USE_MSI", true):
		return byManagedIdentity
	case others != noMethod:
		return others
	case e.is("ARM_USE_CLI", true):
		return byCLI
	case e.has(oidcRequestURL) && e.has(oidcRequestToken) && e.get("ARM_CLIENT_ID") != "" && !e.is("ARM_USE_OIDC", false):
		// use_oidc is often set in the provider block instead.
		return byOIDC
	case privateAuthority || (noMSI && noCLI):
		return noMethod
	case noCLI:
		return byManagedIdentity
	case noMSI:
		return byCLI
	}
	return byChain
}

// servicePrincipal returns the first method that Terraform's variables set up,
// or else the first that the SDK's do.
func (e environment) servicePrincipal() (terraforms, others method) {
	for _, candidate := range []struct {
		method
		setting
	}{{byCertificate, clientCertificate}, {bySecret, clientSecret}, {byOIDC, oidcToken}} {
		name, _ := e.source(candidate.setting)
		if isTerraforms(name) {
			return candidate.method, noMethod
		}
		if name != "" && others == noMethod {
			others = candidate.method
		}
	}
	if e.is("ARM_USE_OIDC", true) || e.is("ARM_USE_AKS_WORKLOAD_IDENTITY", true) || e.get("ARM_OIDC_REQUEST_URL") != "" {
		return byOIDC, noMethod
	}
	return noMethod, others
}
