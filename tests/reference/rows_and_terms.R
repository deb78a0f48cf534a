# Rscript rows_and_terms.R ../shared/data/tables > rows_and_terms.json
library(splines)
folder <- commandArgs(TRUE)[1]
table <- function(name) read.csv(file.path(folder, paste0(name, ".csv")))
numbers <- function(x) paste0("[", paste(sprintf("%.17g", x), collapse = ", "), "]")
record <- function(name, m, new) {
  p <- predict(m, new, se.fit = TRUE)
  sprintf('"%s": {"n": %d, "coef": %s, "stderr": %s, "sigma": %.17g, "aic": %.17g,
 "fitted": %s, "fit": %s, "fit_stderr": %s}', name, nobs(m), numbers(coef(m)),
    numbers(sqrt(diag(vcov(m)))), sigma(m), AIC(m), numbers(head(fitted(m), 3)),
    numbers(p$fit), numbers(p$se.fit))
}
cars <- table("mtcars")
new <- data.frame(wt = c(1, 2.7, 6), hp = c(60, 150, 300), cyl = c(4, 6, 8))
models <- list(
  where = mpg ~ wt + hp,
  offset = mpg ~ wt + offset(-hp / 30),
  comparison = mpg ~ wt + I(hp > 150) + I((wt > 3) * (wt - 3)),
  spline = mpg ~ hp + ns(wt, knots = c(2.5, 3.5), Boundary.knots = c(2, 5))
)
found <- c()
for (name in names(models)) {
  rows <- if (name == "where") subset(cars, (cyl != 6 & wt < 5) | gear == 5) else cars
  found <- c(found, record(name, lm(models[[name]], rows), new),
    record(paste(name, "weighted"), lm(models[[name]], rows, weights = 1 / disp^2), new))
}
for (k in c(4, 6, 8)) {
  rows <- subset(cars, cyl == k)
  found <- c(found, record(paste("group", k), lm(mpg ~ wt, rows), new),
    record(paste("group", k, "weighted"), lm(mpg ~ wt, rows, weights = 1 / disp^2), new))
}
cat("{\n", paste(found, collapse = ",\n"), "\n}\n", sep = "")
