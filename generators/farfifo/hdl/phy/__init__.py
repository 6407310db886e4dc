"""Physical layers below XGMII."""
