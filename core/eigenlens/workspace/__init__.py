"""The store, the job runner, and what people see and share."""
