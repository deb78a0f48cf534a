"""What regression and verification still use, until they move to `solvers`."""
