"""Reading how many draws a user has left. The rules are in `domain.quota`; SKUs add, and draws take."""
