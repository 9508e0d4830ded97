"""Sources whose tableaux are generated: system files, with their word lists."""
