"""The one reader of users' tables, as they saved them."""
