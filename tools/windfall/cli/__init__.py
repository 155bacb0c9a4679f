"""The `windfall` command: wires the services together, and holds the tools that span them."""
