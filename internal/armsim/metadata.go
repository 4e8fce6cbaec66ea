package armsim

const (
	metadataPath = "/metadata/endpoints"
	// dataPlaneDomain is reserved, so no endpoint that the simulator hands out can be reached.
	dataPlaneDomain = "armsim.invalid"
	storageSuffix   = "core." + dataPlaneDomain
)

// cloudMetadata is how the azurerm provider learns the endpoints of a custom
// cloud (ARM_METADATA_HOSTNAME).
func (s *Server) cloudMetadata() *reply {
	return success(object{
		"name":                     "Simulator",
		"resourceManager":          s.url,
		"microsoftGraphResourceId": s.url,
		"authentication": object{
			"loginEndpoint":    s.url,
			"audiences":        []string{s.url},
			"tenant":           "common",
			"identityProvider": "AAD",
		},
		"suffixes": object{
			"storage":           storageSuffix,
			"keyVaultDns":       "vault." + dataPlaneDomain,
			"sqlServerHostname": "database." + dataPlaneDomain,
		},
	})
}
