"""The normal equations AᵀAx = Aᵀb, formed exactly and solved on a proof. Start at `equations`."""
