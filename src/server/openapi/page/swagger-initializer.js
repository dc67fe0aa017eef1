// Manifests read best as YAML, so each body opens as that, from its examples' `x-yaml`.
// Swagger UI writes that out anew, which keeps the order of the fields but not the comments.
function offerYaml(api) {
  for (const methods of Object.values(api.paths)) {
    for (const { requestBody } of Object.values(methods)) {
      const json = requestBody?.content["application/json"];
      if (!json) continue;
      const examples = {};
      for (const [name, example] of Object.entries(json.examples)) {
        examples[name] = { ...example, value: example["x-yaml"] };
      }
      const yaml = { schema: structuredClone(json.schema), examples };
      requestBody.content = { "application/yaml": yaml, ...requestBody.content };
    }
  }
  return api;
}

// An operation has many errors, so their examples stay folded until they are asked for.
function foldErrors(ModelExample, { React }) {
  return (props) => {
    const example = React.createElement(ModelExample, props);
    const [, , , section, status] = props.specPath.toArray();
    if (section !== "responses" || Number(status) < 400) return example;
    const summary = React.createElement("summary", null, "Example");
    return React.createElement("details", { className: "error-example" }, summary, example);
  };
}

// Swagger UI would keep a form's state as the edited text of the next body, and the other way round.
function forgetForm(setContentType, { oas3Actions, oas3Selectors }) {
  return ({ value, pathMethod }) => {
    const before = oas3Selectors.requestContentType(...pathMethod);
    if (before !== value && [before, value].includes("multipart/form-data")) {
      oas3Actions.setRetainRequestBodyValueFlag({ value: false, pathMethod });
      oas3Actions.setRequestBodyValue({ value: undefined, pathMethod });
    }
    return setContentType({ value, pathMethod });
  };
}

const driftgate = {
  statePlugins: {
    spec: { wrapActions: { updateJsonSpec: (update) => (api) => update(offerYaml(api)) } },
    oas3: { wrapActions: { setRequestContentType: forgetForm } },
  },
  wrapComponents: { modelExample: foldErrors },
};

window.ui = SwaggerUIBundle({
  dom_id: "#swagger-ui",
  url: "/openapi.json",
  deepLinking: true,
  // Opens a body's schema far enough to show what each field means.
  defaultModelExpandDepth: 2,
  // The validator is on another host.
  validatorUrl: "none",
  plugins: [driftgate],
});

// Swagger UI follows a link to an operation only as the page loads, and opens links in a new tab.
document.addEventListener("click", (event) => {
  const link = event.target.closest('.info a[href^="#/"]');
  if (!link) return;
  event.preventDefault();
  const [, tag, operation] = link.hash.split("/");
  window.ui.layoutActions.show(["operations", tag, operation], true);
  document.getElementById(`operations-${tag}-${operation}`)?.scrollIntoView();
});
