// The OpenAPI document as a page. Swagger UI would have to be fetched from elsewhere.
import { $, element } from "./dom.js";

const spec = await (await fetch("openapi.json")).json();

function fieldTable(schema) {
  const rows = Object.entries(schema.properties).map(([name, field]) => {
    const cells = [name, schema.required?.includes(name) ? "required" : "", field.description ?? ""];
    return element("tr", {}, ...cells.map((text) => element("td", {}, text)));
  });
  return element("table", {}, ...rows);
}

function describe(title, description, schema, responses = {}) {
  $("reference").append(element("h2", {}, title), element("p", {}, description ?? ""));
  if (schema) $("reference").append(fieldTable(schema));
  const answers = Object.entries(responses).map(([status, answer]) => `${status}: ${answer.description}`);
  $("reference").append(element("ul", { className: "quiet" }, ...answers.map((text) => element("li", {}, text))));
}

$("reference").append(element("p", {}, spec.info.description));
for (const [path, methods] of Object.entries(spec.paths)) {
  for (const [method, operation] of Object.entries(methods)) {
    const form = operation.requestBody?.content["multipart/form-data"].schema;
    describe(`${method.toUpperCase()} ${path}`, operation.description, form, operation.responses);
  }
}
for (const [path, socket] of Object.entries(spec["x-websockets"])) {
  describe(`WS ${path}`, socket.description, socket.firstMessage);
}
