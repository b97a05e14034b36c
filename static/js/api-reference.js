/** The API's reference, drawn by Swagger UI. A call that is tried there uses the page's login. */

import { csrfHeader } from "./api.js";

const domNode = document.getElementById("reference");

SwaggerUIBundle({
  domNode,
  url: domNode.dataset.description,
  defaultModelsExpandDepth: -1,
  validatorUrl: null, // or it would show the description to another host
  requestInterceptor(request) {
    Object.assign(request.headers, csrfHeader());
    return request;
  },
});
