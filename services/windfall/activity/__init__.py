"""The activity service: the raffles that users draw in, their quota of draws, and the SKUs that add to it."""
