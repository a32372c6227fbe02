"""The host side of `liftbench vm`."""
