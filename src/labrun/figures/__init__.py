"""Charts. Each function returns a `Chart`, which is drawn only when someone asks for it."""
