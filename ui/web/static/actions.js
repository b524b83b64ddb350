// Reports a click on any [data-action] to Python, with the fields of its form.
export function mount(element, report) {
  element.addEventListener("click", (event) => {
    const button = event.target.closest("[data-action]");
    if (!button) return;
    event.preventDefault();
    const { action, name, confirm: question } = button.dataset;
    if (question && !confirm(question)) return;
    report({ action, name, ...Object.fromEntries(button.form ? new FormData(button.form) : []) });
  });
}
