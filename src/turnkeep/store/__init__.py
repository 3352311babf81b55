"""The database and the object store. All SQL is here, one module per table or group of tables."""
