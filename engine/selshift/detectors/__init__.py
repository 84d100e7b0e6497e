"""The methods that find shifted sites, behind one interface."""
