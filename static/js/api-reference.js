/** The API's reference, drawn by Swagger UI. A call that is tried there uses the page's login. */

const domNode = document.getElementById("reference");

SwaggerUIBundle({
  domNode,
  url: domNode.dataset.description,
  defaultModelsExpandDepth: -1,
  validatorUrl: null, // or it would show the description to another host
  requestInterceptor(request) {
    request.headers["X-CSRFToken"] = document.querySelector("meta[name=csrf-token]").content;
    return request;
  },
});
