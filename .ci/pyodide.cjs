// Runs probe.py in Pyodide. Usage: node pyodide.cjs PYODIDE_FOLDER CHECKOUT
const [folder, checkout] = process.argv.slice(2);

require(folder)
  .loadPyodide()
  .then((pyodide) => {
    pyodide.mountNodeFS("/checkout", checkout);
    pyodide.runPython(`
      import runpy, sys
      sys.path.insert(0, "/checkout")
      runpy.run_path("/checkout/.ci/probe.py", run_name="__main__")
    `);
  })
  .catch((error) => {
    console.error(error.message);
    process.exit(1);
  });
