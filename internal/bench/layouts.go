//go:build linux

package main

import (
	"fmt"
	"strings"
)

// layout is one way in which teams write their accounts down.
type layout struct {
	name string
	// configuration returns a team's files by name.
	configuration func([]account) map[string]string
	// address returns the members that name an account's resource and instance in state.
	address func(account) (resource, key string)
}

var (
	forEachLayout = layout{
		name: "for_each over a map in tfvars",
		configuration: func(accounts []account) map[string]string {
			return map[string]string{
				"main.tf":          accounts[0].fill(forEachMain, ""),
				"terraform.tfvars": "accounts = {\n" + repeat(forEachEntry, accounts) + "}\n",
			}
		},
		address: func(a account) (string, string) { return `"name":"this"`, fmt.Sprintf(`"index_key":%q,`, a.key()) },
	}
	moduleLayout = layout{
		name: "a module call for each account",
		configuration: func(accounts []account) map[string]string {
			return map[string]string{"main.tf": repeat(moduleCall, accounts)}
		},
		address: func(a account) (string, string) {
			return fmt.Sprintf(`"module":"module.%s","name":"this"`, a.key()), ""
		},
	}
	blockLayout = layout{
		name: "a resource block for each account",
		configuration: func(accounts []account) map[string]string {
			return map[string]string{"main.tf": repeat(resourceBlock, accounts)}
		},
		address: func(a account) (string, string) { return fmt.Sprintf(`"name":%q`, a.key()), "" },
	}
)

func repeat(template string, accounts []account) string {
	var text strings.Builder
	for _, a := range accounts {
		text.WriteString(a.fill(template, a.replication()))
	}
	return text.String()
}

const versionsFile = `terraform {
  required_providers {
    azurerm = {
      source  = "hashicorp/azurerm"
      version = "4.74.0"
    }
  }
}

provider "azurerm" {
  subscription_id                 = "@SUBSCRIPTION@"
  resource_provider_registrations = "none"
  use_cli                         = false
  use_msi                         = false
  use_oidc                        = false

  features {
    storage {
      data_plane_available = false
    }
  }
}
`

const forEachMain = `variable "accounts" {
  type = map(object({
    replication = string
    tier        = optional(string, "Standard")
  }))
}

locals {
  team = "@TEAM@"
  tags = { environment = "prod", owner = local.team }
}

resource "azurerm_storage_account" "this" {
  for_each = var.accounts

  name                     = "st${each.key}"
  resource_group_name      = "rg-${local.team}"
  location                 = "westeurope"
  account_tier             = each.value.tier
  account_replication_type = each.value.replication
  tags                     = merge(local.tags, { workload = each.key })
}
`

const forEachEntry = `  @KEY@ = { replication = "@REPLICATION@" }
`

const moduleCall = `module "@KEY@" {
  source      = "../modules/storage"
  team        = "@TEAM@"
  workload    = "@KEY@"
  replication = "@REPLICATION@"
}

`

const storageModule = `variable "team" { type = string }
variable "workload" { type = string }
variable "replication" { type = string }

resource "azurerm_storage_account" "this" {
  name                     = "st${var.workload}"
  resource_group_name      = "rg-${var.team}"
  location                 = "westeurope"
  account_tier             = "Standard"
  account_replication_type = var.replication
  tags                     = { environment = "prod", owner = var.team, workload = var.workload }
}
`

const resourceBlock = `resource "azurerm_storage_account" "@KEY@" {
  name                     = "@NAME@"
  resource_group_name      = "rg-@TEAM@"
  location                 = "westeurope"
  account_tier             = "Standard"
  account_replication_type = "@REPLICATION@"
  tags                     = { environment = "prod", owner = "@TEAM@", workload = "@KEY@" }
}

`
