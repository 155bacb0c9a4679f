"""The commands that open the services' databases themselves, and so need their settings."""
