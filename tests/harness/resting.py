"""A suite on servers takes a seventh of a core while it is idle, so it rests when its tests are over."""


class RestingSuites:
    def __init__(self):
        self._suites, self._last_modules, self._resting = {}, {}, set()  # by name

    def add(self, name, suite):
        self._suites[name] = suite
        return suite

    def prepare_for(self, module, names):
        """A module's fixtures may use the suite until the module ends."""
        self._last_modules |= dict.fromkeys(names, module)
        for name, suite in self._suites.items():
            if name in names and name in self._resting:
                self._resting.remove(name)
                suite.start_nodes()
            elif self._last_modules.get(name) != module and name not in self._resting:
                self._resting.add(name)
                suite.stop_nodes()
