from windfall.settings import Settings


def settings_from(env, **changes):
    """What a process with these WINDFALL_* variables would have."""
    return Settings(
        **{name.removeprefix("WINDFALL_").lower(): value for name, value in env.items()} | changes
    )
