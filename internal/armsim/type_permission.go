package armsim

func init() {
	register("Microsoft.Authorization/permissions", resourceType{list: (*Server).permissions})
}

// permissions describes the caller as an owner, less what [Server.Deny] has
// taken away at that scope.
func (s *Server) permissions(c *call) *reply {
	denied := []string{}
	for _, d := range s.denials {
		if within(c.target.parent.key, d.scope) {
			denied = append(denied, d.action)
		}
	}
	return success(object{"value": []object{{"actions": []string{"*"}, "notActions": denied, "dataActions": []string{}, "notDataActions": []string{}}}})
}
