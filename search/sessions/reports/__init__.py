"""Words audits for people and for programs."""
