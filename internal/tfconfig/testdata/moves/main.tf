resource "terraform_data" "chain3" {

}
moved {
  from = terraform_data.chain2
  to   = terraform_data.chain3
}
moved {
  from = terraform_data.chain1
  to   = terraform_data.chain2
}
resource "terraform_data" "renamed" {
  count = 1
}
moved {
  from = terraform_data.rename
  to   = terraform_data.renamed
}
resource "terraform_data" "addcount" {
  count = 2
}
resource "terraform_data" "dropcount" {

}
resource "terraform_data" "toeach" {
  for_each = toset(["a", "b"])
}
moved {
  from = terraform_data.toeach[0]
  to   = terraform_data.toeach["a"]
}
resource "terraform_data" "zero2each" {
  for_each = toset(["a"])
}
resource "terraform_data" "occ2" {

}
moved {
  from = terraform_data.occ1
  to   = terraform_data.occ2
}
resource "terraform_data" "wocc2" {
  count = 2
}
moved {
  from = terraform_data.wocc1
  to   = terraform_data.wocc2
}
resource "terraform_data" "trig" {
  input = 2
}
resource "terraform_data" "trigd" {

}
removed {
  from = terraform_data.gone
}
removed {
  from = terraform_data.forget
  lifecycle {
    destroy = false
  }
}
removed {
  from = module.forgot
  lifecycle {
    destroy = false
  }
}
module "implied" {
  source = "./plain"
  count  = 1
}
module "unimplied" {
  source = "./plain"

}
module "renamed" {
  source = "./counted"

}
moved {
  from = module.ren
  to   = module.renamed
}
module "renamed2" {
  source = "./new"

}
moved {
  from = module.ren2
  to   = module.renamed2
}
module "rekey" {
  source = "./counted"
  count  = 1
}
moved {
  from = module.rekey
  to   = module.rekey[0]
}
module "inner" {
  source   = "./new"
  for_each = toset(["x"])
}
module "fresh" {
  source = "./new"

}
moved {
  from = terraform_data.intomod
  to   = module.fresh.terraform_data.a
}
resource "terraform_data" "outed" {

}
moved {
  from = module.out.terraform_data.a
  to   = terraform_data.outed
}
module "occb" {
  source = "./plain"
  count  = 2
}
moved {
  from = module.occa
  to   = module.occb
}
module "nest" {
  source = "./new"
  count  = 1
}
moved {
  from = module.nest
  to   = module.nest[0]
}
resource "terraform_data" "both" {

}
moved {
  from = terraform_data.ancient
  to   = terraform_data.both
}
