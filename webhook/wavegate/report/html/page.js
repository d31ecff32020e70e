// The filters live in the address, so a filtered view can be linked to and the summary needs only links.
const form = document.querySelector("form");
const facets = [...form.querySelectorAll("select")].map((menu) => menu.name);

function filter(wanted) {
  const query = (wanted.get("q") ?? "").toLowerCase();
  const mentions = (element) => element.textContent.toLowerCase().includes(query);
  const chosen = facets.filter((facet) => wanted.get(facet));
  let shown = 0;
  let total = 0;
  for (const application of document.querySelectorAll(".application")) {
    const named = mentions(application.querySelector("h2"));
    const findings = [...application.querySelectorAll("article")];
    for (const finding of findings) {
      const fits = chosen.every((facet) => finding.dataset[facet] === wanted.get(facet));
      finding.hidden = !(fits && (named || mentions(finding)));
    }
    const left = findings.filter((finding) => !finding.hidden).length;
    application.hidden = !(left || (named && !chosen.length));
    shown += left;
    total += findings.length;
  }
  form.querySelector("output").textContent = `${shown} of ${total} findings`;
}

function followAddress() {
  const wanted = new URLSearchParams(location.hash.slice(1));
  for (const name of ["q", ...facets]) form.elements[name].value = wanted.get(name) ?? "";
  filter(wanted);
}

form.addEventListener("input", () => {
  const wanted = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
  filter(wanted);
  history.replaceState(null, "", `#${wanted}`);
});
form.addEventListener("submit", (event) => event.preventDefault());
addEventListener("hashchange", followAddress);
form.hidden = false;
followAddress();
