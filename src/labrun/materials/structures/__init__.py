"""Crystal structures: reading them, their geometric features, and telling them apart."""
