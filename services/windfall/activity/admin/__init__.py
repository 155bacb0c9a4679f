"""The operator's RPCs, which are all in `rpc`.

`put_activity` checks and stores a definition, and `pause` stops and resumes an activity. `versions` counts
the draws of a strategy version, and drains the version so that its seed can be revealed.
"""
