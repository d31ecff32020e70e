- id: wavegate
  name: wavegate
  description: Check Argo CD sync waves, hooks and dependencies
  language: python
  entry: wavegate check
  # Order is a property of whole applications, so the hook walks paths instead of taking changed files.
  pass_filenames: false
  args: ["."]
  files: (\.(ya?ml|json|tpl)|Kustomization)$
