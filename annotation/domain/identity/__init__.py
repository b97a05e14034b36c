"""Who people are, and what each may reach."""
