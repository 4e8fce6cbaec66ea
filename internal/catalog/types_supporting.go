package catalog

import "cmp"

// Types that are not watched but bear on a verdict.
const (
	ResourceGroup  = "azurerm_resource_group"
	Subnet         = "azurerm_subnet"
	ManagementLock = "azurerm_management_lock"
	terraformData  = "terraform_data"
	nullResource   = "null_resource"
)

func init() {
	register(&Type{
		Terraform: ResourceGroup, ARM: "Microsoft.Resources/resourceGroups", APIVersion: "2022-09-01", OnDemand: true,
		Noun: "resource group", Data: true, Paths: map[string]string{"managed_by": "managedBy"}, Attributes: []Attribute{locationAttribute},
	})
	// One that is gone is created again, and its new id replaces the servers in it.
	register(&Type{Terraform: Subnet, ARM: "Microsoft.Network/virtualNetworks/subnets", APIVersion: "2024-05-01", OnDemand: true, Noun: "subnet"})
	register(&Type{Terraform: ManagementLock, ARM: "Microsoft.Authorization/locks"})
	register(&Type{Terraform: terraformData, Follows: map[string]string{"output": "input"}})
	register(&Type{Terraform: nullResource})
	// Each of two arguments sets the other.
	numeric := Attribute{
		Name: "numeric", Default: yes, Class: ClassSetting, Rules: alwaysReplace,
		Parts: []string{"numeric", "number"}, Join: func(parts Values) string { return cmp.Or(parts["numeric"], parts["number"]) },
	}
	register(&Type{Terraform: "random_string", Attributes: []Attribute{numeric}})
	register(&Type{Terraform: "random_password", Attributes: []Attribute{numeric}})
}
