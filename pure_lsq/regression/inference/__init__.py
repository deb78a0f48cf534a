"""How sure a fit is: standard errors, tests, analysis of variance and diagnostics."""
