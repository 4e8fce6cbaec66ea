package armsim

func init() {
	register(storageAccountType+"/fileServices", resourceType{implicit: defaultService})
}
