"""All that is particular to reading mySVM's files."""
