// Buttons that copy a sample. navigator.clipboard would need HTTPS, which a contest's room may lack.
for (const button of document.querySelectorAll("button.copy")) {
  const [label, parts] = [button.textContent, button.closest("section").querySelectorAll(`${button.dataset.of ?? ""} samp`)];
  button.hidden = false;
  button.addEventListener("click", () => {
    const fill = (event) => {
      event.clipboardData.setData("text/plain", [...parts].map((each) => each.textContent).join(""));
      event.preventDefault();
    };
    addEventListener("copy", fill);
    getSelection().selectAllChildren(button);  // Safari copies only while something is selected
    button.textContent = document.execCommand("copy") ? "Copied" : "Not copied";
    removeEventListener("copy", fill);
    setTimeout(() => { button.textContent = label; }, 1500);
  });
}
