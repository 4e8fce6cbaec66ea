package catalog

import (
	"cmp"
	"maps"
	"strings"
)

const (
	machineRecovery = "Look for its OS disk, which may have outlived it, and for a backup: a deleted backup item is kept for 14 days or more."

	osDiskPath       = "properties.storageProfile.osDisk."
	osDiskTypePath   = osDiskPath + "managedDisk.storageAccountType"
	osDiskIDPath     = osDiskPath + "managedDisk.id"
	osDiskOriginPath = osDiskPath + "createOption"
	imagePath        = "properties.storageProfile.imageReference."
	osProfilePath    = "properties.osProfile."
)

// importedPassword is what an import stores, since Azure returns no password.
var importedPassword = Conceal("ignored-as-imported")

// imageIDPaths are in the order in which the provider prefers them.
var imageIDPaths = []string{imagePath + "sharedGalleryImageId", imagePath + "communityGalleryImageId", imagePath + "id"}

func init() {
	linux := virtualMachine("azurerm_linux_virtual_machine", Values{
		"disable_password_authentication": osProfilePath + "linuxConfiguration.disablePasswordAuthentication",
		"provision_vm_agent":              osProfilePath + "linuxConfiguration.provisionVMAgent",
	})
	linux.Attributes = append(linux.Attributes, Attribute{
		Name: "admin_ssh_key.public_key", Sensitive: true, Class: ClassSetting, Rules: alwaysReplace,
		// The provider overlooks line breaks, and the space around them.
		Canonical: func(keys string) string { return asSet(strings.Join(strings.Fields(keys), "")) },
	})
	watch(linux)

	windows := virtualMachine("azurerm_windows_virtual_machine", Values{
		"automatic_updates_enabled": osProfilePath + "windowsConfiguration.enableAutomaticUpdates",
		"enable_automatic_updates":  osProfilePath + "windowsConfiguration.enableAutomaticUpdates",
		"provision_vm_agent":        osProfilePath + "windowsConfiguration.provisionVMAgent",
		"timezone":                  osProfilePath + "windowsConfiguration.timeZone",
	})
	windows.Imported["admin_password"] = importedPassword // A Linux machine gets it only if it has no SSH key.
	watch(windows)
}

// virtualMachine counts as holding data for its OS disk, which the provider deletes with it.
func virtualMachine(terraformType string, paths Values) *Type {
	maps.Copy(paths, Values{
		"admin_username":                   osProfilePath + "adminUsername",
		"computer_name":                    osProfilePath + "computerName",
		"os_disk.name":                     osDiskPath + "name",
		"os_managed_disk_id":               osDiskIDPath,
		"source_image_reference.offer":     imagePath + "offer",
		"source_image_reference.publisher": imagePath + "publisher",
		"source_image_reference.sku":       imagePath + "sku",
		"source_image_reference.version":   imagePath + "version",
	})
	return &Type{
		Terraform:  terraformType,
		ARM:        "Microsoft.Compute/virtualMachines",
		APIVersion: "2024-03-01",
		Noun:       "virtual machine",
		Created:    "properties.timeCreated",
		Recovery:   machineRecovery,
		Context:    []string{osDiskOriginPath, osDiskIDPath},
		Cause:      machineCause,
		// The type can change only while the machine is deallocated, when its body lacks it.
		Lookup:   &Lookup{Path: osDiskTypePath, ID: osDiskIDPath, From: skuNamePath},
		Imported: Values{"custom_data": ""},
		Paths:    paths,
		Attributes: []Attribute{
			{
				Name: "os_disk.storage_account_type", ARM: []string{osDiskTypePath}, Sticky: true, Omitted: Computed, Class: ClassSKU,
				Rules: alwaysReplace,
			},
			{
				Name: "size", ARM: []string{"properties.hardwareProfile.vmSize"}, Sticky: true, Class: ClassSKU,
				Rules: []Rule{{
					Outcome: Update, Why: "The size changes in place.",
					Effect: "The apply restarts the virtual machine, and may clear its temporary disk.",
				}},
			},
			fixedFlag("secure_boot_enabled", "properties.securityProfile.uefiSettings.secureBootEnabled"),
			fixedFlag("vtpm_enabled", "properties.securityProfile.uefiSettings.vTpmEnabled"),
			zoneAttribute,
			fixedValue("availability_set_id", "properties.availabilitySet.id", ""),
			fixedValue("priority", "properties.priority", "Regular"),
			fixedValue("eviction_policy", "properties.evictionPolicy", ""),
			{Name: "source_image_id", ARM: imageIDPaths, Read: imageID, Indispensable: true, Class: ClassSetting, Rules: alwaysReplace},
			{
				Name: "source_image_reference.#", ARM: []string{imagePath + "#"}, Read: imageBlocks, Sticky: true, Default: "0",
				Indispensable: true, Class: ClassSetting, Rules: alwaysReplace,
			},
			{
				Name: "admin_password", Sensitive: true, concealed: true, Placeholder: importedPassword, Class: ClassSetting,
				Rules: alwaysReplace,
			},
			nameAttribute, groupAttribute, locationAttribute,
		},
	}
}

func imageID(properties Values) string {
	return cmp.Or(properties[imageIDPaths[0]], properties[imageIDPaths[1]], properties[imageIDPaths[2]])
}

// imageBlocks counts source_image_reference. A machine that was made from a disk has none.
func imageBlocks(properties Values) string {
	if properties[osDiskOriginPath] == "" {
		return ""
	}
	return blockCount(properties[imagePath+"#"] == "1" && imageID(properties) == "")
}

func machineCause(properties Values, changes Changes) string {
	switch {
	case same(properties[osDiskOriginPath], "Attach") && (changes["source_image_reference.#"].Live == "0" || changes["source_image_id"] != Change{}):
		return "Likely cause: the machine was made again from an existing disk, as a restore from backup does. The apply would destroy that disk. " +
			"It has no image now, so keep its image in ignore_changes."
	case changes.drifted("os_disk.name", "os_managed_disk_id"):
		return "Likely cause: the OS disk was swapped, as a restore from backup does. The apply would destroy the disk that is in use now."
	case changes.drifted("secure_boot_enabled", "vtpm_enabled"):
		return "Likely cause: Trusted Launch was set up or changed in Azure, which the provider can do only on a new machine."
	}
	return ""
}
