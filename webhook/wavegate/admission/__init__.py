"""Verdicts on AdmissionReviews: of objects, of syncs, and default waves."""
