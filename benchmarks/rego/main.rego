# The answer to an AdmissionReview. As in wavegate, a fault that the old object had is only a warning.
package system

import data.baseline

main := {
	"apiVersion": "admission.k8s.io/v1",
	"kind": "AdmissionReview",
	"response": response,
}

response := {"uid": input.request.uid, "allowed": true, "warnings": warnings} if {
	count(denials) == 0
} else := {
	"uid": input.request.uid,
	"allowed": false,
	"warnings": warnings,
	"status": {"code": 403, "message": concat("\n", denials)},
}

denials contains sprintf("denied by %s: %s", fault) if {
	some fault in baseline.deny
	not fault in old_faults
}

warnings contains sprintf("flagged by %s: %s", fault) if some fault in baseline.warn

warnings contains sprintf("flagged by %s: %s", fault) if {
	some fault in baseline.deny
	fault in old_faults
}

old_faults contains fault if {
	old := input.request.oldObject
	some fault in baseline.deny with input.request.object as old
}
