#!/bin/sh
# Renders the current folder as Argo CD would, and passes the result through `wavegate fix -`.
# Argo CD prunes whatever is missing from the output, so every doubt ends in a failure.
set -eu

fail() {
  echo "$*" >&2
  exit 1
}

render_helm() {
  if grep -q '^dependencies:' Chart.yaml && [ ! -d charts ]; then
    helm dependency build >&2
  fi
  # The name of an Application outside Argo CD's own namespace arrives as namespace_name.
  set -- --include-crds --name-template "${PARAM_RELEASE_NAME:-${ARGOCD_APP_NAME#*_}}"
  [ -z "$namespace" ] || set -- "$@" --namespace "$namespace"
  [ -z "${KUBE_VERSION:-}" ] || set -- "$@" --kube-version "$KUBE_VERSION"
  [ -z "${KUBE_API_VERSIONS:-}" ] || set -- "$@" --api-versions "$KUBE_API_VERSIONS"

  repository=$(pwd -P)
  source_path=$(realpath -ms "/${ARGOCD_APP_SOURCE_PATH:-.}")
  repository=${repository%"$source_path"}
  index=0
  while file=$(printenv "PARAM_VALUE_FILES_$index"); do
    real=$(realpath -e -- "$file")
    # Helm splits this argument at commas.
    case $real in
      *,*) fail "the values file $file has a comma in its path" ;;
      "$repository"/*) set -- "$@" --values "$real" ;;
      *) fail "the values file $file is outside the repository" ;;
    esac
    index=$((index + 1))
  done
  printf '%s\n' "${PARAM_VALUES:-}" | helm template . "$@" --values -
}

render_plain() {
  set -- -maxdepth 1
  [ "${PARAM_RECURSE:-false}" != true ] || set --
  [ -z "$(find . "$@" -name '*.jsonnet')" ] || fail "this plugin does not render Jsonnet"
  find . "$@" ! -type d \( -name '*.yaml' -o -name '*.yml' -o -name '*.json' \) > "$scratch/files"
  LC_ALL=C sort -o "$scratch/files" "$scratch/files"
  while IFS= read -r file; do
    case $(od -An -tx1 -N2 "$file" | tr -d ' ') in
      fffe | feff) iconv -f UTF-16 -t UTF-8 "$file" ;;
      *) cat "$file" ;;
    esac > "$scratch/text"
    if grep -q apiVersion "$scratch/text" && ! grep -qF +argocd:skip-file-rendering "$scratch/text"; then
      echo ---
      cat "$scratch/text"
      [ -z "$(tail -c1 "$scratch/text")" ] || echo
    fi
  done < "$scratch/files"
}

namespace=${ARGOCD_APP_NAMESPACE:-}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export HELM_CACHE_HOME="$scratch/cache" HELM_CONFIG_HOME="$scratch/config" HELM_DATA_HOME="$scratch/data"

# A file, not a pipe: a pipe would hide the failure of a renderer that has printed half of its output.
if [ -f kustomization.yaml ] || [ -f kustomization.yml ] || [ -f Kustomization ]; then
  kustomize build .
elif [ -f Chart.yaml ]; then
  render_helm
else
  render_plain
fi > "$scratch/rendered"

# Denials are the webhook's to enforce: it knows which faults are new.
wavegate fix - --allow-denials --policy "$(dirname "$0")/policy.yaml" \
  --application "$(echo "$ARGOCD_APP_NAME" | tr _ /)" \
  --project "${ARGOCD_APP_PROJECT_NAME:-}" \
  --namespace "$namespace" < "$scratch/rendered"
