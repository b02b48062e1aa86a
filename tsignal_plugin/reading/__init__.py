"""From files and records, as users have them, to clean proteins."""
