"""`./dev bench`: what the gate costs, as ratios between twin guests. docs/performance.md has the method."""
