"""A small EHR of made-up patients, served beside the service by `cardiac-cds demo` alone."""
