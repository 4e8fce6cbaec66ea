package fix

// Lines says, for people, what fix edits, leaves and notes.
func (p *Result) Lines() []string {
	var lines []string
	add := func(label string, remarks []Remark) {
		for _, remark := range remarks {
			about := remark.Address
			if about == "" {
				about = remark.Source
			} else if p.Sources > 1 {
				about += " in " + remark.Source
			}
			lines = append(lines, label+"  "+about+": "+remark.Text)
			for _, detail := range remark.Details {
				lines = append(lines, "      "+detail)
			}
		}
	}
	add("EDIT", p.Edits)
	add("LEFT", p.Left)
	add("NOTE", p.Notes)
	return lines
}

// HowToApply is the advice that goes with a printed diff.
func (d Diff) HowToApply() []string {
	lines := []string{"Nothing was written: --write applies this diff."}
	if d.Commit != "" {
		lines = []string{"Nothing was written. Apply this diff with git apply in your own clone, at its top. It was made for commit " + d.Commit + "."}
	}
	if d.Base != "" {
		lines = append(lines, "Its paths start at "+d.Base+".")
	}
	if d.Tight {
		lines = append(lines, "Lines that hold other values are left out of it, so use patch -p1 or git apply --unidiff-zero.")
	}
	if d.Repeats {
		lines = append(lines, "It also fits other lines: apply it only once, and before the files change, or it may edit another resource.")
	}
	for _, name := range d.Unpatchable {
		lines = append(lines, name+" is in UTF-16, which git apply and patch cannot edit.")
	}
	return lines
}
