"""An embedded suite for callers' own tests. Installing Windfall gives pytest the fixture in `plugin`."""
