"""Given names from many languages."""

from waystation.gates.pii.words import word_set

GIVEN = word_set("""
Aarav Aaron Abby Abdul Abdullah Abebe Abhishek Abigail Abraham Adaeze Adam Adebayo Aditi Aditya Adolfo
Adrian Adriana Adrienne Adèle Afonso Agata Agathe Agnes Agnieszka Agustín Ahmad Ahmed Ahmet Aidan Aiden Aiko
Aileen Aimee Aino Aisha Ajay Akash Akiko Akira Aksel Alain Alan Alana Alba Albert Alberto Alec Alejandra
Alejandro Aleksander Aleksandr Aleksandra Aleksi Alena Alessandra Alessandro Alessia Alessio Alex Alexander
Alexandra Alexandre Alexandru Alexei Alexey Alexis Alfonso Alfred Alfredo Ali Alice Alicia Alina Aline
Alisha Alison Allan Allen Allison Alma Alvin Alyssa Amal Amanda Amara Amelia Amina Amir Amira Amit Amparo
Amy Amélie Ana Anand Ananya Anastasia Anatoly Anaïs Anders Andre Andrea Andreas Andrei Andrew Andrey Andrzej
András André Andrés Andy Aneta Anette Angela Angelica Angelina Angelo Angie Anh Anil Anita Anja Anjali Anke
Ankit Ann Anna Annabelle Anne Annette Annie Annika Anouk Ante Anthony Antje Antoine Antoinette Anton
Antonella Antonia Antonio Antti António Antônio Anwar Aoife Araceli Archie Ariana Arjun Arlene Armand
Armando Arnaud Arne Arnold Artem Arthur Arturo Arun Ashley Ashok Astrid Attila Audrey Aurélie Ava Avi Axel
Aylin Ayodele Ayumi Ayşe Aziz Babatunde Bailey Balázs Baptiste Barbara Barry Bartosz Beata Beatrice Beatriz
Becky Belinda Bella Ben Bengt Benito Benjamin Benoît Bernadette Bernard Bernardo Bernd Bernice Bert Bertha
Beth Bethany Betsy Betty Beverly Bianca Bilal Billy Birgit Birgitta Bjarne Björn Bjørn Blake Blanca Blanche
Bob Bobby Bodil Bogdan Bojan Bonnie Boris Brad Bradley Bram Brandi Brandon Branko Brenda Brendan Brent Brett
Brian Brianna Bridget Brigitte Brittany Brooke Bruce Bruna Bruno Bryan Bryce Burak Byron Caio Caitlin Caleb
Callum Calvin Cameron Camila Camilla Camille Candace Cara Carl Carla Carlo Carlos Carmen Carol Carole
Caroline Carolyn Carrie Casey Cassandra Catalina Caterina Catherine Cathy Cecil Cecilia Cedric Celia Cem
Chad Chantal Charlene Charles Charlie Charlotte Cheryl Chester Chiara Chidi Chinedu Chinonso Chioma Chloe
Chloé Chris Christa Christian Christina Christine Christoph Christophe Christopher Christos Christy Ciara
Ciaran Cindy Claire Clara Clare Clarence Claude Claudia Claudio Clayton Clifford Clinton Clive Clyde Clément
Cody Colette Colin Colleen Connie Connor Constance Consuelo Cora Corey Corinne Cormac Cornelis Courtney
Craig Cristian Cristina Csaba Curtis Cynthia Cécile Céline César Daan Daiki Daisuke Daisy Dale Dalia Damian
Damir Damon Dan Dana Daniel Daniela Daniele Danielle Danny Danuta Daphne Daria Dario Dariusz Darko Darlene
Darnell Darrell Darren Darryl Dave Davi David Davide Davor Dawid Deanna Debbie Deborah Debra Declan Deepa
Deepak Delia Delphine Denis Denise Deniz Dennis Derek Derrick Deshawn Desmond Diana Diane Dianne Didier
Diego Dieter Dimitra Dimitris Diogo Dirk Divya Dmitri Dmitry Dolores Domenico Dominic Dominik Dominique
Donald Donna Dora Doreen Doris Dorota Dorothy Doug Douglas Dragan Dragana Duane Duarte Duc Duncan Dustin
Dwayne Dwight Dylan Ebba Eddie Edgar Edith Edmund Edna Edoardo Eduardo Edward Edwin Eero Eeva Eileen Einar
Eitan Ekaterina Elaine Eleanor Elena Eleni Eli Elias Elif Elijah Elin Elisa Elisabeth Elise Eliza Elizabeth
Eliška Elke Ella Ellen Ellie Elliot Elliott Elmer Eloise Elsa Elsie Elżbieta Emanuele Emeka Emi Emil Emilia
Emilio Emily Emma Emre Enrico Enrique Enzo Eoin Eric Erica Erik Erika Erin Ernest Ernesto Erzsébet Espen
Esperanza Esteban Esther Eszter Ethan Ethel Eugene Eunice Eva Evan Evelyn Evgeny Evie Ewa Fabian Fabien
Fabio Fabián Fabrice Fabrizio Faisal Farah Farid Fatima Fatma Fatou Federica Federico Felicia Felipe Felix
Femi Femke Ferenc Fernanda Fernando Filip Filippo Finley Fiona Florian Floris Floyd Frances Francesca
Francesco Francis Francisca Francisco Franco Frank Franklin František Franz Franziska François Françoise
Fred Freddie Frederick Frederik Fredrik Freja Freya Frida Frieda Friedrich Fritz Frédéric Fyodor Fábio
Gabriel Gabriela Gabriele Gabriella Gabrielle Gail Galina Ganesh Gareth Garrett Gary Gaston Gaurav Gavin
Geert Gemma Geneviève Geoffrey Georg George Georges Georgina Georgios Gerald Geraldine Gerard Gerardo
Gergely Gerhard Gerrit Gertrude Giacomo Gianluca Gianni Gilbert Gilles Gillian Gina Giorgia Giorgio Giorgos
Giovanna Giovanni Gisela Giulia Giulio Giuseppe Gladys Glen Glenda Glenn Gloria Gonzalo Gonçalo Goran Gordon
Graciela Graham Greg Gregory Greta Gretchen Grigory Grzegorz Guadalupe Gudrun Guilherme Guillaume Guillermo
Gunnar Gustav Gustavo Guðmundur Guðrún Gwen Gwendolyn György Gábor Gérard Günter Habib Hailey Hakan Halina
Hamid Hamza Hana Hanna Hannah Hanne Hannu Hans Harald Harish Harold Harriet Harrison Harry Haruka Haruki
Haruto Harvey Hasan Hassan Hayden Hayley Hazel Heather Hector Heidi Heike Heikki Heinrich Heinz Helen Helena
Helga Helmut Hendrik Henri Henrik Henrique Henry Henryk Herbert Herman Hermann Hervé Hideo Hilda Hillary
Hiroko Hiroshi Hiroyuki Holger Holly Homer Horace Horst Howard Hubert Hugh Hugo Hui Huong Hussein Håkan
Hélène Ian Ibrahim Ichiro Ida Ifeoma Ignacio Igor Ilaria Ildikó Ilkka Ilya Imani Imogen Imran Imre Ines Inge
Ingeborg Inger Ingrid Inés Inês Ioana Ioannis Irena Irene Irina Irma Irving Isaac Isabel Isabela Isabella
Isabelle Isaiah Ishaan Isla Ismail István Ivan Ivana Iwona Jaakko Jabari Jacek Jack Jackie Jacob Jacqueline
Jacques Jadwiga Jaime Jake Jakob Jakub Jamal James Jamie Jana Jane Janet Janice Janina Janne Janusz Jared
Jari Jaroslav Jasmine Jason Jasper Javier Jay Jayden Jean Jeanette Jeanne Jeff Jeffery Jeffrey Jelena Jenna
Jennie Jennifer Jenny Jens Jeremiah Jeremy Jermaine Jeroen Jerome Jerry Jerzy Jesper Jesse Jessica Jessie
Jesús Jian Jiho Jill Jim Jimena Jimmy Jing Jisoo Jitka Jiří Joachim Joan Joana Joann Joanna Joanne Joaquín
Jocelyn Jodie Jody Joe Joel Joey Johan Johann Johanna Johannes John Johnny Jon Jonah Jonas Jonathan Joost
Jorge Joris Jose Josef Josefa Joseph Josephine Josh Joshua Josip José Joyce João Juan Juana Juanita Judit
Judith Judy Juha Juhani Jukka Jules Julia Julian Juliana Julie Julien Juliet Juliette Julio Justin Justyna
János Jérôme Jón József Jörg Jørgen Júlia Jürgen Kacper Kaisa Kaitlyn Kamil Kaori Kara Kareem Karel Karen
Kari Karim Karin Karl Karol Karolina Karsten Karthik Kasper Katalin Katarzyna Kate Katelyn Katerina Kateřina
Katharina Katherine Kathleen Kathryn Kathy Katie Katja Katrin Katrina Kavita Kavya Kay Kayla Kazimierz
Kazuki Kazuo Keiko Keisha Keith Kelly Kelsey Ken Kendra Kenji Kenneth Kenny Kenta Kerry Kerstin Kevin
Khadija Khalid Kieran Kim Kimberly Kiran Kirill Kirk Kirsten Kjell Klaus Knut Koen Kofi Koji Konrad
Konstantin Kostas Krishna Krista Kristen Kristian Kristin Kristina Kristoffer Krystyna Krzysztof Ksenia
Kumiko Kurt Kwame Kyle Kylie Lachlan Ladislav Laila Lakshmi Lamar Lara Larisa Larissa Larry Lars Lasse
Latoya Laura Lauren Laurence Laurent Laurie Lawrence Layla Lea Leah Leandro Leif Leila Lena Lene Lenka Leo
Leon Leonard Leonardo Leonid Leonie Leonor Leroy Leslie Lester Leticia Lewis Liam Lieke Liisa Lillian Lily
Linda Lindsay Lindsey Linh Linnea Lionel Lisa Liz Ljubica Lloyd Logan Lois Lola Lorena Lorenzo Loretta Lori
Lorraine Lotte Louis Louisa Louise Luana Luc Luca Lucas Lucia Luciana Luciano Lucie Lucien Lucille Lucy
Lucía Ludwig Luigi Luis Luisa Luiz Luka Lukas Luke Lukáš Luther Luís Lydia Lynn Lyudmila László Léa Maarten
Mabel Maciej Mackenzie Madeleine Madeline Mads Magdalena Maggie Magnus Mahesh Mahmoud Maisie Maja Makoto
Maksim Malcolm Malik Malin Mamadou Mandy Manfred Manish Manoj Manon Manuel Manuela Marc Marcel Marcello
Marcelo Marcia Marcin Marco Marcos Marcus Marek Margaret Margarita Margaux Margot Marguerite Maria Mariam
Marian Mariana Marianne Marie Marieke Marija Marijke Marilyn Marina Mario Marion Marisa Marisol Mariusz
Marja Marjorie Markku Marko Markus Marlene Marsha Marta Martha Martin Martina Martín Marvin Mary Maryam
María Masahiro Masako Masato Mason Massimo Matej Mateo Mateusz Matheus Mathew Mathias Mathieu Mathilde
Matilda Mats Matt Matteo Matthew Matthias Matti Matías Maureen Maurice Mauricio Maurizio Mauro Maxim Maxime
Maximilian Maxine Maya Mayumi Małgorzata Meera Megan Meghan Megumi Mehdi Mehmet Mei Melanie Melinda Melissa
Melvin Meredith Mette Mia Michael Michaela Michal Michał Micheal Michel Michele Michelle Miguel Mihaela
Mihai Mika Mikael Mike Mikhail Mikkel Mikko Milan Mildred Milica Millie Milton Ming Minh Minho Minjun Minna
Minnie Miranda Miriam Mirjana Miroslav Misaki Mitchell Mohamed Mohammad Mohammed Mohan Molly Monica Monika
Monique Morgan Moritz Morten Moshe Muhammad Murat Muriel Murilo Mustafa Myra Myrtle Márcia Nabil Nadezhda
Nadia Nancy Naoki Naoko Naomi Nasser Natalia Natalie Natalya Natasha Nathalie Nathan Nathaniel Naveen Neha
Neil Nellie Nenad Ngozi Niamh Nicholas Nick Nicola Nicolas Nicole Nicolás Niels Nigel Nikhil Nikita Niklas
Nikola Nikolai Nikolay Nikos Nils Nina Nisha Nkechi Noah Noam Noel Noor Nora Norbert Noriko Norma Norman
Nuno Nuria Odette Oisin Oksana Olaf Olav Ole Oleg Olena Olga Oliver Olivia Olivier Ollie Olof Olumide Omar
Ondřej Osamu Oscar Oskar Osman Otto Otávio Owen Paavo Pablo Padraig Paige Paloma Pam Pamela Paola Paolo
Patrice Patricia Patrick Patsy Paul Paula Pauline Paulo Pavel Paweł Pedro Peggy Pekka Penelope Percy
Pernille Pete Peter Petr Petra Phil Philip Philipp Philippe Phillip Phoebe Phyllis Pierre Pieter Pietro
Pilar Piotr Polina Pooja Pradeep Prakash Pranav Priscilla Priya Priyanka Päivi Péter Quentin Rachael Rachel
Radek Radu Rafael Rafaela Rafał Raffaele Rahul Rainer Raj Rajesh Rakesh Ralf Ralph Ramesh Ramona Ramón
Randall Randy Rania Raquel Rashid Rasmus Ravi Raymond Raúl Rebecca Regina Reginald Renan Renata Renate Renee
René Reza Rhonda Rhys Ricardo Riccardo Richard Rick Ricky Riitta Riley Rita Robert Roberta Roberto Rocío
Rodney Rodrigo Roel Roger Rohan Rohit Roland Rolf Romain Ron Ronald Ronnie Rory Rosa Rosalie Rosemary Rosie
Ross Roxanne Roy Ruben Rubén Rudolf Rui Ruslan Russell Ruth Ryan Ryota Ryszard Réka Rémi Sabine Sabrina
Sachiko Sachin Saeed Sakura Salim Sally Salma Salvatore Sam Samantha Sami Samir Samira Samuel Sandeep Sander
Sandra Sandrine Sanjay Sanna Sanne Saoirse Sara Sarah Saskia Satoshi Scarlett Scott Seamus Sean Sebastian
Selin Serge Sergei Sergey Sergio Seth Shane Shannon Sharon Shaun Shawn Sheila Shelley Sherry Shira Shirley
Shota Shreya Siddharth Sidney Signe Sigrid Sigurður Silke Silvia Silvio Simon Simona Simone Siobhan Sipho
Sneha Sofie Sofía Solveig Sonia Sonya Sophia Sophie Spencer Stacey Stacy Stanislav Stanisław Stanley Stavros
Stefan Stefania Stefanie Stefano Steffen Stella Stephan Stephanie Stephen Steve Steven Stewart Stig Stijn
Stine Stjepan Stuart Stéphane Sunil Sunita Suresh Susan Susana Susanne Susie Suzanne Sven Svend Svetlana
Sylvia Sylvie Szymon Sándor Sébastien Sérgio Søren Tabitha Tadeusz Takashi Takeshi Takumi Tamara Tammy Tamás
Tanisha Tanja Tanya Tapio Tara Taras Tariq Taro Tatiana Tatyana Taylor Ted Tendai Teresa Tereza Terje
Terrence Terri Terry Thabo Thandiwe Thanh Thea Thelma Theo Theodore Theresa Thiago Thierry Thijs Thomas
Thorsten Thuy Thérèse Tiago Tibor Tiffany Tiina Tim Timo Timothy Timur Tina Tobias Toby Todd Tom Tomasz
Tomislav Tommaso Tommy Tomoko Tomás Tomáš Toni Tony Tonya Torsten Toshio Tove Tracey Tracy Trang Travis
Trevor Tristan Trond Troy Tuan Tuomas Tuula Tyler Tyrone Ulf Ulla Ulrich Ulrike Umberto Ursula Urszula Ute
Uwe Vadim Valentin Valentina Valeria Valerie Valérie Vanessa Varun Vasile Vasily Velma Vera Vernon Veronica
Veronika Vesna Vicente Vicki Vickie Victor Vijay Vikram Viktor Ville Vincent Vincenzo Vinod Vinícius Viola
Vitaly Vitor Vittorio Vitória Vivek Vivian Vladimir Vladimír Vladislav Volker Václav Véronique Věra Walid
Wallace Walter Wanda Warren Wayne Wei Wendy Werner Wesley Whitney Wilbur Wilhelm Willem William Willie Wilma
Wim Winifred Wojciech Wolfgang Wouter Wyatt Xavier Xiaoming Ximena Xin Yael Yann Yannis Yasmin Ying Yoko
Yolanda Yong Yosef Yoshiko Youssef Yuka Yuki Yuko Yulia Yumi Yuri Yury Yusuf Yuta Yves Yvette Yvonne Zachary
Zahra Zainab Zanele Zara Zbigniew Zdeněk Zeynep Zlatko Zoe Zofia Zoltán Zoran Zsolt Zsuzsanna Zsófia Zuzana
Álvaro Ángel Élodie Émile Émilie Étienne Ólafur Łukasz
""")

# These are words, months or places too, so they count only before a surname.
ALSO_WORDS = word_set("""
Ada Amber Angel April Art August Austin Autumn Basil Bill Brook Buck Carter Chase Chelsea Chuck Clay Cliff
Cole Crystal Dawn Dean Destiny Dick Don Drew Earl Eve Faith Florence Gene Georgia Ginger Grace Grant Guy
Harper Hope Hunter Iris Ivy Jackson Jade Jan Jordan Joy June Kai Lance Lee Madison Mark Max May Melody Miles
Misty Olive Pascal Pat Pearl Penny Poppy Ray Rex Rich Rob Robin Rose Ruby Sandy Sofia Sue Summer Sydney
Victoria Violet Virginia Wade Will Willow
""")
