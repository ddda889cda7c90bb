"""Builds the tables in shimai/tables from the data files of the packages in the extra `tables`."""
